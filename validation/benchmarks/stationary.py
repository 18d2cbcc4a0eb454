"""`stationary` at 1,000 values of ξ, against the release.

Run `python validation/benchmarks/stationary.py`.
"""

from released import THIS_TREE, cpu_seconds, released_tree

POINTS = 1000
# The release takes each point alone, so every 25th gives its time a point.
EVERY = 25
SWEEPS = {
    "real ξ, q = 0": ("0,0,0,0,0", 0),
    "real ξ, general q": ("0.3,0.6,-0.4,0.8,0.5", 0),
    "complex ξ, general q": ("0.3,0.6,-0.4,0.8,0.5", 0.1j),
}

if __name__ == "__main__":
    for name, (q, lift) in SWEEPS.items():
        setup = f"xi = np.linspace(-4, 4, {POINTS}) + {lift}"
        call = f"rfasym.stationary({q!r}, psi1=2.5, psi2=1.5, xi=xi[::{{}}])"
        ours = cpu_seconds(THIS_TREE, call.format(1), setup, 5) / POINTS
        theirs = cpu_seconds(released_tree(), call.format(EVERY), setup, 2) * EVERY / POINTS
        print(
            f"{name}: {ours * 1e6:.0f} µs a point, against {theirs * 1e3:.0f} ms: "
            f"ratio {theirs / ours:,.0f} (target: 200 or more)"
        )
