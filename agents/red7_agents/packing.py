"""Nested Python data as JSON and one block of bytes, so that reading it never runs code.

Arrays that share memory, and containers that are held twice, come back shared. (`torch.save` keeps
that too, but it pickles. The pytree libraries store a structure by pickle or by import path.)
"""

import dataclasses
import json
import random
import zlib
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.lib.array_utils import byte_bounds
from torch import Tensor

_ALIGNMENT = 64
_MAX_JSON_BYTES = 1 << 31
_NUMERIC = "biufc"
_MAPPINGS: dict[str, Any] = {k.__name__: k for k in (dict, OrderedDict, Counter, defaultdict)}
_SEQUENCES: dict[str, Any] = {k.__name__: k for k in (list, tuple, deque, set, frozenset, bytes)}
_FACTORIES = {kind.__name__: kind for kind in (int, float, list, dict, set, Counter, deque)}
_BIT_GENERATORS = {kind.__name__: kind for kind in np.random.BitGenerator.__subclasses__()}
# By size: NumPy lacks some of torch's types, such as bfloat16.
_RAW_TYPES = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64, 16: torch.complex128}

# What reading data of the wrong shape can raise.
DAMAGE = (
    *(LookupError, TypeError, ValueError, AttributeError),
    *(ArithmeticError, RuntimeError, zlib.error),
)


class UnpackableError(TypeError):
    pass


class Packer:
    """`pack` values, and then `finish`. `records` are dataclasses and named tuples to allow."""

    def __init__(self, records: Iterable[type] = ()) -> None:
        self._records = {kind.__qualname__: kind for kind in records}
        self._arrays: list[np.ndarray] = []
        self._storages: dict[int, Tensor] = {}
        self._seen: dict[int, tuple[int, Any]] = {}  # the value is held, so that its id stays its

    def pack(self, value: Any, live: Any = None) -> Any:
        """`live` is what will stand in the value's place when it is unpacked, if anything."""
        if isinstance(value, bool | int | float | str | None) and not isinstance(value, np.generic):
            return value
        if id(value) not in self._seen:
            tree = self._packed(value, live)
            self._seen[id(value)] = len(self._seen), value
            return tree
        return ["again", self._seen[id(value)][0]]

    def _packed(self, value: Any, live: Any) -> list[Any]:
        kind = type(value).__name__
        if has_state(value) or is_learned(value):
            if type(live) is not type(value):
                raise UnpackableError(f"its {kind} was not made in __init__")
            state = value.state_dict() if has_state(value) else value.detach()
            return ["state", self.pack(state, state)]
        if isinstance(value, Tensor) and value.layout == torch.strided:
            if not value.is_cpu and value is not (whole := self._whole_storage(value)):
                layout = value.shape, value.stride(), value.storage_offset()
                return ["view", self.pack(whole), str(value.dtype).split(".")[1], *layout]
            raw = value.detach().cpu().view(_RAW_TYPES[value.element_size()]).numpy()
            return ["tensor", self._stored(raw), str(value.dtype).split(".")[1], value.is_cpu]
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in _NUMERIC:
            return ["array", self._stored(np.asarray(value)), isinstance(value, np.generic)]
        if isinstance(value, np.random.Generator):
            return ["generator", self.pack(value.bit_generator.state)]
        if type(value) is random.Random:
            return ["random", self.pack(value.getstate())]
        if _MAPPINGS.get(kind) is type(value):
            factory = getattr(value, "default_factory", None)
            name = factory.__name__ if factory in _FACTORIES.values() else None  # type: ignore[union-attr]
            if factory and not name and live is None:
                raise UnpackableError("its defaultdict was not made in __init__")
            pairs = [[self.pack(k), self.pack(v, _item(live, k))] for k, v in value.items()]
            return [kind, pairs, name]
        if _SEQUENCES.get(kind) is type(value):
            items = [self.pack(item, _item(live, n)) for n, item in enumerate(value)]
            return [kind, items, getattr(value, "maxlen", None)]
        if self._records.get(type(value).__qualname__) is type(value):
            names = _field_names(type(value))
            fields = {n: self.pack(getattr(value, n), getattr(live, n, None)) for n in names}
            return ["record", fields, type(value).__qualname__]
        raise UnpackableError(f"a checkpoint holds no {kind}")

    def _whole_storage(self, tensor: Tensor) -> Tensor:
        """Views on an accelerator would each be copied on their own, and so come apart."""
        storage = tensor.untyped_storage()
        whole = tensor.new_empty(0, dtype=torch.uint8).set_(storage)
        return self._storages.setdefault(storage.data_ptr(), whole)

    def _stored(self, array: np.ndarray) -> int:
        self._arrays.append(array)
        return len(self._arrays) - 1

    def finish(self, tree: Any) -> dict[str, Tensor]:
        """Arrays whose memory overlaps go into one stretch of the block, as they lie."""
        bounds = [byte_bounds(array) for array in self._arrays]
        stretch, stretches = [0, 0], dict[int, list[int]]()
        for index in sorted(range(len(bounds)), key=bounds.__getitem__):
            low, high = bounds[index]
            stretches[index] = stretch = stretch if low < stretch[1] else [low, high]
            stretch[1] = max(stretch[1], high)
        size, layouts, starts = 0, [], dict[int, int]()
        for index, array in enumerate(self._arrays):
            low, high = stretches[index]
            if (start := starts.setdefault(id(stretches[index]), size)) == size:
                size += (max(high - low, 0) // _ALIGNMENT + 1) * _ALIGNMENT
            offset = start + (array.__array_interface__["data"][0] - low if array.size else 0)
            layouts.append((array.shape, array.dtype.str, offset, array.strides))
        memory = np.zeros(size, np.uint8)
        for array, (shape, dtype, offset, strides) in zip(self._arrays, layouts, strict=True):
            np.ndarray(shape, dtype, memory, offset, strides)[...] = array
        return {"json": deflated([tree, layouts]), "bytes": torch.from_numpy(memory)}


class Unpacker:
    """Reads what a `Packer` made. A tensor that was on an accelerator goes to `device`."""

    def __init__(
        self, packed: dict[str, Tensor], records: Iterable[type] = (), device: Any = "cpu"
    ) -> None:
        self.tree, self._layouts = inflated(packed["json"])
        self._memory = packed["bytes"].clone().numpy()
        self._records = {kind.__qualname__: kind for kind in records}
        self._device = device
        self._seen: list[Any] = []

    def unpack(self, tree: Any, live: Any = None) -> Any:
        """Modules, optimisers and learned tensors are loaded into their places in `live`."""
        if not isinstance(tree, list):
            return tree
        if tree[0] == "again":
            return self._seen[tree[1]]
        self._seen.append(value := self._unpacked(tree, live))
        return value

    def _unpacked(self, tree: list[Any], live: Any) -> Any:
        match tree:
            case ["state", state]:
                present = live.state_dict() if has_state(live) else None
                return _load_into(live, self.unpack(state, present))
            case ["tensor", index, dtype, on_cpu]:
                tensor = torch.from_numpy(self._array(index)).view(getattr(torch, dtype))
                return tensor if on_cpu else tensor.to(self._device)
            case ["view", whole, dtype, *layout]:
                raw = self.unpack(whole)
                # NumPy gives an empty array a stride of 0, which `view` refuses.
                raw = raw.as_strided(raw.shape, [1])
                return raw.view(getattr(torch, dtype)).as_strided(*layout)
            case ["array", index, is_scalar]:
                return self._array(index)[()] if is_scalar else self._array(index)
            case ["generator", state]:
                state = self.unpack(state)
                (bits := _BIT_GENERATORS[state["bit_generator"]]()).state = state
                return np.random.Generator(bits)
            case ["random", state]:
                (generator := random.Random()).setstate(self.unpack(state))
                return generator
            case ["record", fields, name]:
                values = {n: self.unpack(v, getattr(live, n, None)) for n, v in fields.items()}
                return _record(self._records[name], values)
            case [kind, pairs, factory] if kind in _MAPPINGS:
                mapping = _MAPPINGS[kind]()
                if isinstance(mapping, defaultdict):
                    own = getattr(live, "default_factory", None)
                    mapping.default_factory = _FACTORIES.get(factory, own)
                for key, item in pairs:
                    key = self.unpack(key)
                    mapping[key] = self.unpack(item, _item(live, key))
                return mapping
            case [kind, items, most]:
                items = [self.unpack(item, _item(live, n)) for n, item in enumerate(items)]
                return deque(items, most) if kind == "deque" else _SEQUENCES[kind](items)
        raise UnpackableError("it is not packed data")

    def _array(self, index: int) -> np.ndarray:
        shape, dtype, offset, strides = self._layouts[index]
        if np.dtype(dtype).kind not in _NUMERIC:
            raise UnpackableError("an array holds no numbers")
        return np.ndarray(shape, dtype, self._memory, offset, strides)


def packed(data: Any) -> dict[str, Tensor]:
    packer = Packer()
    return packer.finish(packer.pack(data))


def unpacked(tensors: dict[str, Tensor]) -> Any:
    unpacker = Unpacker(tensors)
    return unpacker.unpack(unpacker.tree)


def has_state(value: object) -> bool:
    return hasattr(value, "load_state_dict") and not isinstance(value, type)


def is_learned(value: object) -> bool:
    """Whether an optimiser may hold this very tensor."""
    learns = isinstance(value, Tensor) and value.requires_grad and value.is_leaf
    return learns or isinstance(value, torch.nn.Parameter)


def _load_into(live: Any, state: Any) -> Any:
    if is_learned(live):
        live.detach().copy_(state)
    elif has_state(live):
        live.load_state_dict(state)
    elif isinstance(live, dict):  # it may be a Counter or a defaultdict
        live.clear()
        live.update(state)
    else:
        return state
    if (
        isinstance(live, torch.optim.Optimizer)
        and live.defaults.keys() - live.param_groups[0].keys()
    ):
        raise ValueError(f"it was saved with another optimiser than {type(live).__name__}")
    return live


def deflated(data: Any) -> Tensor:
    content = bytearray(zlib.compress(json.dumps(data).encode(), 1))
    return torch.frombuffer(content, dtype=torch.uint8)


def inflated(tensor: Tensor) -> Any:
    return json.loads(zlib.decompressobj().decompress(tensor.numpy().tobytes(), _MAX_JSON_BYTES))


def _field_names(kind: Any) -> Iterable[str]:
    return getattr(kind, "_fields", None) or [field.name for field in dataclasses.fields(kind)]


def _record(kind: type, values: dict[str, Any]) -> Any:
    """Without its `__init__`, which may want other arguments, or do more."""
    if issubclass(kind, tuple):
        return tuple.__new__(kind, values.values())
    record: Any = object.__new__(kind)
    for name in _field_names(kind):
        object.__setattr__(record, name, values[name])
    return record


def _item(container: Any, key: Any) -> Any:
    if isinstance(container, dict):
        return container.get(key)
    listed = isinstance(container, list | tuple | deque) and isinstance(key, int)
    return container[key] if listed and 0 <= key < len(container) else None
