def setup_filter(*arguments, **options):
    raise AssertionError("the checkout's own setup_filter ran")


def upsample2d(*arguments, **options):
    raise AssertionError("the checkout's own upsample2d ran")


def _parse_padding(padding):
    raise AssertionError("the checkout's own _parse_padding ran")
