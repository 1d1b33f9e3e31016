"""Wrappers from examples, after SG-WRAM (Meng et al., 2002): a schema and a few values in, extraction rules out."""
