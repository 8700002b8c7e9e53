def render(views, stamp):
    return stamp
