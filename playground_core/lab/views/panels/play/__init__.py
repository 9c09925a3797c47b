"""The Play tab: an animation, and the calculation of the step on screen."""
