"""The process that `hmmann run NODE ...` becomes."""

import sys
from importlib import import_module

from hmmann_ros.errors import HmmannError, one_line
from hmmann_ros.nodes.extras import needing_extras


def main(name: str, *arguments: str) -> None:
    # Messages import their code generator if they can, at 3 MB, and never use it.
    sys.modules["rosidl_generator_py.generate_py_impl"] = None  # type: ignore[assignment]
    try:
        with needing_extras():
            from hmmann_ros.nodes import base

            module = import_module(f"hmmann_ros.nodes.{name}")
        base.run(getattr(module, f"{name.title()}Node"), arguments)
    except (HmmannError, OSError) as error:
        sys.exit(f"Error: {one_line(error)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
