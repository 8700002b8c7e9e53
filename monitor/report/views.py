class Views:
    read = staticmethod(lambda *a: None)
