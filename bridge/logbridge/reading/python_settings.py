"""Settings written as Python source, as OpenMMLab's are. The text is parsed and never run."""

import ast
import warnings

from logbridge.errors import InputError


def parse_python_settings(text: str) -> dict[str, object]:
    """Each top-level assignment. An expression that is not plain data stays text."""
    try:
        with warnings.catch_warnings(action="ignore"):  # such as "\d" in a string
            module = ast.parse(text)
        return {
            target.id: _data(statement.value)
            for statement in module.body
            if isinstance(statement, ast.Assign)
            for target in statement.targets
            if isinstance(target, ast.Name)
        }
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"it is not valid Python: {error or 'nested too deeply'}") from error


def _data(node: ast.expr) -> object:
    match node:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [_data(item) for item in items]
        case ast.Dict(keys, values):
            return {str(_data(k)): _data(v) for k, v in zip(keys, values, strict=True) if k}
        case ast.Call(ast.Name("dict"), [], keywords):
            return {word.arg: _data(word.value) for word in keywords if word.arg}
        case ast.Call(ast.Name("dict"), [ast.Dict() as mapping], []):
            return _data(mapping)
    return ast.unparse(node)
