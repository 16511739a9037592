"""People see a forecast of rain, and choose whether to take an umbrella."""
