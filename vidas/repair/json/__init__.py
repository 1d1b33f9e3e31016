"""Finding where the paths that a spider reads have gone in a changed JSON document."""
