"""Throwaway PostgreSQL clusters that have the extension, for the tests and the benchmarks."""
