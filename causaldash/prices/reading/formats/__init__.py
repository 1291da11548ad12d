"""Bytes of any format to a ``Grid`` of text cells."""
