"""Keeps a simulated or replayed robot from reaching a real one."""

import os
import random

# Domains above 101 map to ports that Linux hands out to other programs, and 0 is everyone's.
_PRIVATE_DOMAINS = range(30, 102)


def this_machine_only() -> dict[str, str]:
    """Environment variables that confine DDS discovery to loopback."""
    if os.environ.get("ROS_DISTRO") == "humble":
        return {"ROS_LOCALHOST_ONLY": "1"}
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}


def private_graph() -> dict[str, str]:
    """The same, in a domain other than the one that this machine's nodes are in."""
    in_use = os.environ.get("ROS_DOMAIN_ID")
    domain = random.choice([str(each) for each in _PRIVATE_DOMAINS if str(each) != in_use])
    return this_machine_only() | {"ROS_DOMAIN_ID": domain}
