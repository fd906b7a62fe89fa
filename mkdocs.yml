site_name: samebits
site_description: Math for Python with the same bits on every machine
site_dir: build/site
strict: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

exclude_docs: |
  /theme/*
  !/theme/extra.css

hooks: [docs/theme/hooks.py]
extra_css: [theme/extra.css]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs, toc.follow]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      custom_templates: docs/theme/templates
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_options:
              warn_missing_types: false
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            line_length: 200 # a signature stays on one line, which the browser wraps
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Start:
      - Overview: index.md
      - Tutorial: tutorial.md
      - why-machines-disagree.md
      - glossary.md
  - How to:
      - Make a program repeat:
          - samebits run: run.md
          - In a notebook: notebooks.md
          - Record and verify: record.md
          - run-torch.md
          - trace.md
      - Check results and machines:
          - who-is-wrong.md
          - diff.md
          - conformance.md
          - audit.md
      - Use it in your own code:
          - Other arrays: other-arrays.md
          - gpu.md
          - From compiled code: linking.md
          - header-only.md
          - A drop-in libm: libm.md
          - A drop-in BLAS: blas.md
  - Reference:
      - Calls:
          - api.md
          - C API: c-api.md
          - contract.md
      - Definitions and methods:
          - functions.md
          - reductions.md
          - matmul.md
          - Prefix sums and bins: cumsum-and-bins.md
          - Softmax: softmax.md
          - complex.md
          - fft.md
          - random.md
          - accumulator.md
          - blas-reference.md
      - What samebits run covers:
          - NumPy and SciPy: run-numpy.md
          - CuPy: run-cupy.md
          - PyTorch: run-torch-operations.md
          - Other packages: run-packages.md
          - On Arm: run-arm.md
      - Measurements:
          - performance.md
          - platforms.md
  - Development:
      - CONTRIBUTING.md
      - architecture.md
      - kernels.md
      - CHANGELOG.md
