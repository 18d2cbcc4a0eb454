"""The columns that only some argument adds, so that asking for one of them can name it."""

from collections.abc import Collection

_DUALS = "lam_U lam_T edge_U edge_T"
_OF_ANY_THEORY = {
    "`decompose=True`": "bias2 var_sample var_features var_both var_noise var_noise_features",
    "`ensemble`": "R_ensemble",
}

ADDED_BY = {
    "curve": {
        "`details=True`": f"{_DUALS} m1_U m2_U m1_T m2_T bias variance train_error noise_bound "
        "R_best R_least",
        **_OF_ANY_THEORY,
    },
    "predict": {"`details=True`": f"{_DUALS} train_error R_best R_least", **_OF_ANY_THEORY},
    "simulate": {
        "`details=True`": "train_error variance R_best R_least",
        "`lam`": "lagrangian_U norm_U edge_U lagrangian_T norm_T edge_T",
        "`compare=True`": "A_at_d R_at_d T_at_d U_at_d",
    },
    "noise": {
        "`check_rank=True`": "frk_share cov_share inverse_condition effective_p effective_bound",
        "`reps` above 0": "noise noise_stderr noise_median deficient",
    },
    "measure": {
        "`alpha`": "T T_stderr T_halved U U_stderr U_halved infeasible",
        "`compare=True`": "leverage_spread",
    },
    "fit": {"`at`": "predicted predicted_low predicted_high"},
}
ADDED_BY["solve"] = ADDED_BY["curve"]
_COMPARED = ("_theory", "_gap")


def _needs(name: str, command: str, present: Collection[str]) -> list[str]:
    for argument, names in ADDED_BY.get(command, {}).items():
        if name in names.split():
            return [argument]
    for suffix in ("_stderr", *_COMPARED) if command in ("simulate", "measure") else ():
        if (stem := name.removesuffix(suffix)) != name:
            is_there = f"{stem}_stderr" in present
            if is_there or (needs := _needs(stem, command, ())):
                compare = suffix in _COMPARED and "R_theory" not in present
                return ([] if is_there else needs) + ["`compare=True`"] * compare
    return []


def how_to_add(name: str, command: str, present: Collection[str]) -> str | None:
    """The remedy for a missing column, if an argument of the command would add it."""
    needs = _needs(name, command, present)
    return f"{' with '.join(needs)} adds it" if needs else None
