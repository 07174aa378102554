title: Statistical Inference, Solved and Checked
author: ""

solutions_through: all # Or a lecture's number: later ones then publish their problems only.

execute:
  timeout: 60 # Seconds for one cell, in the build and in pytest.

html:
  baseurl: "" # The published site's address. With it, downloaded notebooks link to the site.

repository:
  url: "" # With an address here, the pages get a button that leads to it.

sphinx:
  config:
    extensions: [solutions_lib.site.extension] # It runs and checks the chapters.
