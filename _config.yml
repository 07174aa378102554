title: Statistical Inference, Solved and Checked
author: ""
copyright: ""

execute:
  # solutions_lib.site.extension runs the chapters itself, side by side, and checks their outputs.
  execute_notebooks: "off"
  timeout: 60 # Seconds for one cell, in the build and in pytest.

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

html:
  baseurl: "" # The published site's address. With it, downloaded notebooks link back to the book.
  use_multitoc_numbering: false
  home_page_in_navbar: false

latex:
  use_jupyterbook_latex: false

repository:
  url: "" # With an address here, the pages get a button that leads to it.

sphinx:
  config:
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - solutions_lib.site.extension
    include_patterns: [index.md, chapters/**, reference/**]
    autodoc_member_order: bysource
    autodoc_typehints: none
    add_module_names: false
    html_copy_source: false
    html_show_copyright: false
    html_show_search_summary: false # Excerpts would give solutions away, and fail from disk.
    html_use_index: false
    numfig: false
    toc_object_entries: false
    myst_ref_domains: [std] # So that #posterior is the theorem, not the method.
    nb_render_markdown_format: myst
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_custom_formats:
      .md: solutions_lib.site.pages.read_prepared
