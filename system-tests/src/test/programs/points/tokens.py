"""Finishes two requests in another order than they started in."""

from rocprofsys import user

first, second = user.start("request"), user.start("request")
user.finish("request", second)
user.finish("request", first)
print("token" if first else "none")
