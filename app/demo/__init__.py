"""The sample site that `picsense demo` draws, serves and crawls."""
