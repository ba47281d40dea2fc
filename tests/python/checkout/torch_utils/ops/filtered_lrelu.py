def filtered_lrelu(*arguments, **options):
    raise AssertionError("the checkout's own filtered_lrelu ran")
