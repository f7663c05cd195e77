# `picsense up` deploys these by itself. To deploy them on a server of your own:
#   PICSENSE_COLLECTION=/absolute/folder prefect deploy --all
name: picsense
pull: []  # the worker has picsense installed

definitions:
  on_the_collection: &on_the_collection
    work_pool: { name: picsense }
    parameters: { collection: "{{ $PICSENSE_COLLECTION }}" }

deployments:
  - name: run
    description: Add sources to the collection, and organise it.
    entrypoint: picsense.flows.run.run
    <<: *on_the_collection

  - name: refresh
    description: Read every remembered source again, and take in what has changed.
    entrypoint: picsense.flows.run.run
    <<: *on_the_collection
    concurrency_limit: { limit: 1, collision_strategy: CANCEL_NEW }
    schedules:
      - { slug: refresh, cron: "0 3 * * *", active: false }

  - name: topics
    description: Find the topics again, with no crawl.
    entrypoint: picsense.flows.topics.topics
    <<: *on_the_collection

  - name: searches
    description: Save a batch of queries, and store what each stage makes of them.
    entrypoint: picsense.flows.searches.searches
    <<: *on_the_collection

  - name: audit
    description: Find wrong labels, copies across splits, outliers and poor pictures.
    entrypoint: picsense.flows.audit.audit
    <<: *on_the_collection

  - name: export
    description: Write a dataset or a gallery.
    entrypoint: picsense.flows.export.export
    <<: *on_the_collection

  - name: evaluate
    description: Run one of the papers' experiments on labelled data.
    entrypoint: picsense.flows.evaluate.evaluate
    <<: *on_the_collection
