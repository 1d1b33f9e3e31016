"""The methods from the literature: RAPTURE, MAVE and FAVE. Their modules import scikit-learn."""
