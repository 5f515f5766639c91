"""Inference in hidden Markov models, from tables of log-likelihoods."""
