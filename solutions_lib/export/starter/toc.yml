format: jb-book
root: index
chapters:
  - file: chapters/01-waiting-times
  - file: drills/mixed-review
    sections:
      - file: drills/01-waiting-times
