site_name: rcluster
docs_dir: build/pages # which scripts/assemble_site.py fills
site_dir: build/site
use_directory_urls: false
theme: readthedocs
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: { warnings: false }
            inherited_members: true
            show_bases: false
            show_root_heading: true
            show_source: false
nav:
  - Home: README.md
  - Using it:
      - docs/guide.md
      - docs/functions.md
      - docs/from-r.md
      - docs/differences.md
      - docs/gallery.md
      - docs/large-data.md
      - docs/validation.md
      - docs/estimators.md
  - Vignettes:
      - Overview: vignettes/README.md
      - The CLARA tutorial: vignettes/clara_tutorial.md
      - PAM against CLARA: vignettes/clara_exercise.md
      - k-means: vignettes/kmeans_usarrests.md
      - Distances and trees: vignettes/distances_and_trees.md
      - Choosing and judging: vignettes/choosing_and_judging.md
      - Components: vignettes/components.md
      - Mixed data: vignettes/mixed_data.md
      - Beyond k-means: vignettes/beyond_kmeans.md
      - A whole analysis: vignettes/whole_analysis.md
      - Validating a migration: vignettes/validate_a_migration.md
      - k-means at scale: vignettes/kmeans_at_scale.md
      - Segments in production: vignettes/segments_in_production.md
  - Reference: reference.md
  - About:
      - docs/speed.md
      - docs/speed-survey.md
      - docs/development.md
      - CHANGELOG.md
