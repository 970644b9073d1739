"""Look-ups in saved models, without Spark. `model.load_model` is the way in."""
