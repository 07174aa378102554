title: My course
author: ""

execute:
  timeout: 60 # Seconds for one cell, in the build and in pytest.

html:
  baseurl: "" # The published site's address. With it, downloaded notebooks link to the site.

sphinx:
  config:
    extensions: [solutions_lib.site.extension] # It runs and checks the chapters.
