"""Parquet files for the tests, written by the real writers."""
