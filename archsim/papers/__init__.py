"""Reproducing the papers' claims with archsim."""
