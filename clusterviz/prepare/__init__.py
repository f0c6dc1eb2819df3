"""Each kind of column becomes numeric features here, so that algorithms see only a matrix."""
