"""Wrappers: extraction rules learned from example values, after SG-WRAM (Meng et al., 2002)."""
