"""Draws a model with F3D's defaults, which are its cheapest look. Usage: picture.py MODEL PNG."""

import sys

import f3d

engine = f3d.Engine.create_egl()
engine.window.size = (800, 600)
engine.scene.add(sys.argv[1])
engine.window.render_to_image().save(sys.argv[2])
