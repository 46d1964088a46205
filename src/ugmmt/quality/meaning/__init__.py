"""Comparing a translation with its source: exact checks, and a learnt one."""
