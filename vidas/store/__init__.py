"""All SQL, the migrations, and the cache of trained verifiers."""
