"""The clustering methods, on plain arrays. `fitting.fit` is the way in."""
