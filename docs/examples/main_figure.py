"""Draws main-figure.png into the current folder."""

from typing import Any

import rfasym

model: dict[str, Any] = {"activation": "relu,tanh", "tau2": "0,0.1", "psi1": 6}
theory = rfasym.curve("0.1..5:log100", **model)
simulation = rfasym.simulate(d=60, psi2="0.2..4:log6", reps=10, **model)
ax = theory.plot(columns=["U", "T", "R"], row="activation", col="tau2", points=simulation)
figure = ax.get_figure(root=True)
assert figure is not None
figure.savefig("main-figure.png", dpi=90)
