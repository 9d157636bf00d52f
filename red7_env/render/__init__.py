"""The table as text or as a picture: a `Game` with open hands, or a `View` as its seat sees it."""

from red7_env.render.picture import table_image
from red7_env.render.scene import table_text

__all__ = ["table_image", "table_text"]
