"""Work sites, from AdaptiveFlow's XML files to a model."""
