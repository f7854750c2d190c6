"""Which address each API key variable belongs to, so that the key is sent nowhere else."""

from collections.abc import Callable, Iterable

from gymcraft.providers.addresses import is_same_origin

# For each key variable, the variable that names its address.
_ADDRESS_VARIABLES = {"LLM_API_KEY": "LLM_BASE_URL", "OPENAI_API_KEY": "OPENAI_BASE_URL"}

Variables = Callable[..., str]


def is_key_for(url: str, variable: str, own_url: str, setting: Variables) -> bool:
    """Whether the key in `variable` may be sent to `url`.

    It is for the address in its companion variable, if that is set, and else for `own_url`, the address of
    its service. A key with neither, which can only be LLM_API_KEY, is for whichever service is called.
    """
    address = setting(_ADDRESS_VARIABLES.get(variable, "")) or own_url
    return not address or is_same_origin(address, url)


def missing_key_advice(url: str, withheld: Iterable[tuple[str, str]], setting: Variables) -> str:
    """What to set for `url`, given the variables that were not sent, each with its service's address.

    Empty if none of them holds a key. No variable's value is quoted, since it may be a misplaced key.
    """
    reasons = []
    for variable, own_url in withheld:
        if setting(variable):
            companion = _ADDRESS_VARIABLES.get(variable, "")
            address = f"the address in {companion}" if setting(companion) else own_url
            reasons.append(f"{variable} is sent only to {address}")
    if not reasons:
        return ""
    if is_key_for(url, "LLM_API_KEY", "", setting):
        advice = "set LLM_API_KEY"
    else:
        advice = "set LLM_BASE_URL to this address and LLM_API_KEY to its key"
    return f"{' and '.join(reasons)}, so {advice}, or pass --api-key"
