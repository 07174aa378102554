"""Statistics: models, expectations, fitting, simulation, posteriors and EM."""
