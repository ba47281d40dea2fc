from types import SimpleNamespace

activation_funcs = {"linear": SimpleNamespace(def_alpha=0, def_gain=1)}


def bias_act(*arguments, **options):
    raise AssertionError("the checkout's own bias_act ran")
