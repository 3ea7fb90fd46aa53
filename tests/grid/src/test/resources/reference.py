"""Writes files with h5py, netCDF4 and xarray into a folder, and what netCDF4 reads from them.

    reference.py FOLDER

FOLDER/cases has a line for each variable: its kind, its file, its path, and a file of big-endian
doubles. Those are the rank, then each dimension's length and coordinates, then the cells.
"""

import itertools
import os
import sys
import warnings

import h5py
import hdf5plugin
import netCDF4
import numpy as np
import scipy.io
import xarray

RANDOM = np.random.default_rng(7)
SHAPE = (23, 37)
INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
FORMATS = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4_CLASSIC", "NETCDF4"]
LIBVERS = ["earliest", "v110", "latest"]
cases = []


def cells(shape=SHAPE, dtype="f4"):
    """Values that differ from cell to cell, and still compress."""
    count = int(np.prod(shape))
    values = np.arange(count) // 3 * 0.75 + RANDOM.integers(0, 3, count)
    return (values % 120 if np.dtype(dtype).itemsize == 1 else values).reshape(shape).astype(dtype)


def expect(kind, file, path, values, axes=None):
    axes = axes or [np.arange(length) for length in values.shape]
    parts = [[values.ndim], *(np.r_[len(axis), axis] for axis in axes), np.ravel(values)]
    name = f"{len(cases)}.expected"
    np.concatenate(parts, dtype=">f8").tofile(name)
    cases.append(f"{kind}\t{file}\t{path}\t{name}\n")


def doubles(variable):
    return np.ma.filled(np.ma.asarray(variable[...]).astype("f8"), np.nan)


def coordinates(dimension):
    variable = dimension.group().variables.get(dimension.name)
    if variable is None or variable.dimensions != (dimension.name,):
        return np.arange(len(dimension))
    return doubles(variable)


def as_netcdf4_reads(kind, file, *paths):
    """Expects the variables at some paths, or else all in the root group."""
    with netCDF4.Dataset(file) as dataset:
        for path in paths or dataset.variables:
            variable = dataset[path]
            expect(kind, file, path, doubles(variable), [coordinates(it) for it in variable.get_dims()])


def as_h5py_reads(kind, file):
    """For what netCDF4 cannot read."""
    with h5py.File(file) as f:
        for path in f:
            expect(kind, file, path, f[path][...].astype("f8"))


def dataset(file, format="NETCDF4"):
    d = netCDF4.Dataset(file, "w", format=format)
    d.createDimension("y", SHAPE[0]), d.createDimension("x", SHAPE[1])
    d.createVariable("y", "f4", "y")[:] = 50 - 2.5 * np.arange(SHAPE[0])
    d.createVariable("x", "f8", "x")[:] = np.arange(SHAPE[1]) ** 1.5
    return d


def put(d, name, values, dimensions=("y", "x"), attributes={}, **options):
    variable = d.createVariable(name, values.dtype, dimensions, **options)
    variable.set_auto_maskandscale(False)
    variable[tuple(map(slice, values.shape))] = values
    variable.setncatts(attributes)


def low_level(f, name, values, configure, file_type=None):
    properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    configure(properties)
    space = h5py.h5s.create_simple(values.shape)
    file_type = file_type or h5py.h5t.py_create(values.dtype)
    h5py.Dataset(h5py.h5d.create(f.id, name.encode(), file_type, space, properties))[...] = values


def chunk_indexes():
    """The limits of a dataset choose among fixed arrays, extensible arrays and B-trees."""
    for libver, compression in itertools.product(LIBVERS, [None, "gzip"]):
        file = f"indexes-{libver}-{compression}.h5"
        with h5py.File(file, "w", libver=libver) as f:
            def create(name, shape, chunks, limits, **options):
                return f.create_dataset(
                    f"{name} {shape} in {chunks} up to {limits}", shape, "f4",
                    chunks=chunks, maxshape=limits, compression=compression, **options)

            for limits in itertools.product([23, 100, None], [37, 100, None]):
                create("full", SHAPE, (4, 5), limits)[...] = cells()
                create("holes", SHAPE, (4, 5), limits, fillvalue=-7)[9:14, 11:31] = cells((5, 20))
                create("empty", SHAPE, (4, 5), limits, fillvalue=3)
                create("one chunk", SHAPE, SHAPE, limits)[...] = cells()
                shrunk = create("shrunk", SHAPE, (4, 5), limits)
                shrunk[...] = cells()
                shrunk.resize((10, 12)), shrunk.resize((15, 22))
            for limits in [(50, 70), (60, 90), (None, 90), (60, None), (None, None)]:
                create("paged", (50, 70), (1, 1), limits)[...] = cells((50, 70))
                create("paged holes", (50, 70), (1, 1), limits)[45:, 60:] = cells((5, 10))
            for limits in [(9, 9, 9, 9), (9, None, 9, 9), (3, 4, None, 9), (None, 9, 5, None)]:
                create("full", (3, 4, 5, 7), (2, 3, 2, 3), limits)[...] = cells((3, 4, 5, 7))
            for limit in [5000, None]:
                create("line", (3000,), (2,), (limit,))[...] = cells((3000,))
        as_h5py_reads("chunk indexes", file)


def layouts():
    for libver in LIBVERS:
        file = f"layouts-{libver}.h5"
        with h5py.File(file, "w", libver=libver, userblock_size=1024) as f:
            for order, dtype in itertools.product("<>", INTEGERS + ["f4", "f8"]):
                values = cells(dtype=order + dtype)
                f[f"contiguous {order}{dtype}"] = values
                f.create_dataset(f"chunked {order}{dtype}", data=values, chunks=(5, 8), shuffle=True)
            f.create_dataset("unwritten", SHAPE, ">i2", fillvalue=258)
            low_level(f, "compact", cells(), lambda it: it.set_layout(h5py.h5d.COMPACT))
            low_level(f, "implicit", cells(), lambda it: (
                it.set_chunk((4, 5)), it.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)))
            f.create_dataset("external", data=cells(), external=os.path.abspath(f"{file}.raw"))
            virtual = h5py.VirtualLayout((30, 37), "f4")
            virtual[5:28] = h5py.VirtualSource(f["compact"])
            f.create_virtual_dataset("virtual", virtual, fillvalue=-1)
        as_netcdf4_reads("layouts", file)
        file = f"types-{libver}.h5"
        with h5py.File(file, "w", libver=libver) as f:
            f["half"], f["big half"], f["bool"] = cells(dtype="<f2"), cells(dtype=">f2"), cells() % 2 > 1
            f["named"] = np.dtype("i4")
            f.create_dataset("of a named type", data=cells(), dtype=f["named"])
            del f["named"]
            f["soft"], f["linked"] = h5py.SoftLink("/half"), h5py.ExternalLink(f"layouts-{libver}.h5", "compact")
        as_h5py_reads("layouts", file)


def filters():
    plugins = {
        "zstd": hdf5plugin.Zstd(), "bzip2": hdf5plugin.BZip2(), "lz4": hdf5plugin.LZ4(),
        **{f"bitshuffle {it}": hdf5plugin.Bitshuffle(cname=it) for it in ["none", "lz4", "zstd"]},
        **{f"blosc {it} {shuffle}": hdf5plugin.Blosc(it, shuffle=shuffle)
           for it in ["blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"] for shuffle in range(3)},
        **{f"blosc2 {it} {shuffle}": hdf5plugin.Blosc2(it, filters=shuffle)
           for it in ["blosclz", "lz4", "zlib", "zstd"] for shuffle in range(4)},
    }
    built_in = {
        "gzip": dict(compression="gzip"), "lzf": dict(compression="lzf"), "checksum": dict(fletcher32=True),
        "all": dict(compression="gzip", shuffle=True, fletcher32=True),
        "shuffled lzf": dict(compression="lzf", shuffle=True),
        **{f"szip {it}": dict(compression="szip", compression_opts=it) for it in [("nn", 8), ("ec", 32), ("nn", 10)]},
    }
    for libver in ["earliest", "latest"]:
        file = f"filters-{libver}.h5"
        with h5py.File(file, "w", libver=libver) as f:
            for dtype in ["u1", "<i2", ">i4", "<i8", "<f4", ">f8"]:
                values = cells(dtype=dtype)
                # Noise does not compress, so that an optional filter skips its chunks.
                noise = RANDOM.integers(0, 256, values[:12].nbytes, dtype="u1").view(dtype)
                noisy = np.r_[np.nan_to_num(noise).reshape(12, -1), values[12:]].astype(dtype)
                for name, options in {**built_in, **plugins}.items():
                    f.create_dataset(f"{name} {dtype}", data=noisy, chunks=(12, 20), **options)
                for digits, fill in itertools.product([0, 2, 7], [None, 9]):
                    f.create_dataset(f"scaleoffset {digits} {fill} {dtype}", data=values, chunks=(12, 20),
                                     scaleoffset=digits, fillvalue=fill)
            for base, offset in itertools.product([h5py.h5t.STD_I32LE, h5py.h5t.STD_I16BE], [0, 3]):
                narrow = base.copy()
                narrow.set_precision(5 * base.get_size() + 1), narrow.set_offset(offset)
                low_level(f, f"nbit {base.get_size()} {offset}", cells(dtype="i4") - 100, lambda it: (
                    it.set_chunk((12, 20)), it.set_filter(h5py.h5z.FILTER_NBIT)), narrow)
        as_h5py_reads("filters", file)
    with dataset("filters.nc") as d:
        compressions = ["zlib", "szip", "zstd", "bzip2", "blosc_lz", "blosc_lz4", "blosc_lz4hc", "blosc_zlib", "blosc_zstd"]
        for compression, dtype in itertools.product(compressions, ["i4", "f4", "f8"]):
            put(d, f"{compression}_{dtype}", cells(dtype=dtype) // 40, compression=compression,
                chunksizes=(12, 37), fletcher32=compression in ["zlib", "zstd"])
        for mode in ["BitGroom", "BitRound", "GranularBitRound"]:
            put(d, mode, cells() / 7, compression="zlib", significant_digits=3, quantize_mode=mode)
        put(d, "digits", cells() / 7, compression="zlib", least_significant_digit=1)
    as_netcdf4_reads("filters", "filters.nc")
    with h5py.File("refused.h5", "w") as f:
        f.create_dataset("zfp", data=cells(), **hdf5plugin.Zfp(reversible=True))
        f.create_dataset("sz3", data=cells(), **hdf5plugin.SZ3(absolute=0.1))


def conventions():
    for format in FORMATS:
        file = f"conventions-{format}.nc"
        with dataset(file, format) as d:
            wide = format in ["NETCDF4", "NETCDF3_64BIT_DATA"]
            for dtype in (INTEGERS if wide else ["i1", "i2", "i4"]) + ["f4", "f8"]:
                values, typed = cells(dtype=dtype), lambda it: np.array(it, dtype)
                put(d, f"fill_{dtype}", values[:20], fill_value=12)
                if values.itemsize > 1:
                    put(d, f"default_{dtype}", values[:20])
                for name, attributes in {
                    "missing": dict(missing_value=typed([3, 6])),
                    "range": dict(valid_range=typed([6, 90])),
                    "min": dict(valid_min=typed(6)),
                    "max": dict(valid_max=typed(90), missing_value=typed(3)),
                    "both": dict(valid_range=typed([6, 90]), valid_min=typed(30)),
                    "double_range": dict(valid_range=[6.0, 90.0]),
                    "inexact_range": dict(valid_range=[6.1, 90.1]),
                    "wide_range": dict(valid_range=np.int32([6, 70000])),
                    "negative_min": dict(valid_min=np.int32(-1)),
                    "packed": dict(scale_factor=0.25, add_offset=-3.0, valid_max=typed(90)),
                    "scaled": dict(scale_factor=np.float32(0.5)),
                    "offset": dict(add_offset=8.0),
                }.items():
                    put(d, f"{name}_{dtype}", values, attributes=attributes)
            for dtype in ["i1", "i2", "i4"]:
                put(d, f"unsigned_{dtype}", -cells(dtype=dtype), fill_value=-3,
                    attributes=dict(_Unsigned="true", scale_factor=0.5, valid_max=np.array(-6, dtype)))
            put(d, "nan", np.where(cells() > 99, np.nan, cells()), fill_value=np.nan)
        as_netcdf4_reads("conventions", file)


def unlimited_dimensions():
    for format, types in itertools.product(FORMATS, [["i1"], ["i2"], ["i1", "f8", "i2"]]):
        file = f"records-{format}-{'-'.join(types)}.nc"
        with dataset(file, format) as d:
            d.createDimension("t", None)
            for steps, dtype in enumerate(types, 2):
                put(d, dtype, cells((steps, *SHAPE), dtype), ("t", "y", "x"), fill_value=-5)
        as_netcdf4_reads("unlimited dimensions", file)
    with dataset("unlimited.nc") as d:
        d.createDimension("t", None), d.createDimension("u", None)
        put(d, "t", np.arange(5.0) * 6, "t")
        put(d, "long", cells((5, 9)), ("t", "u"), chunksizes=(2, 2))
        put(d, "short", cells((3, 9), "i2"), ("t", "u"), compression="zlib")
        put(d, "last", cells((23, 5)), ("y", "t"))
        d.createVariable("never", "f4", ("t", "u"))
        put(d, "narrow", np.ones((2, 4), ">i2"), ("t", "u"), endian="big")
    as_netcdf4_reads("unlimited dimensions", "unlimited.nc", "long", "last")
    # Along two unlimited dimensions, libnetcdf pads a variable wrongly, so h5py reads these.
    with h5py.File("unlimited.nc") as f:
        for path in ["short", "never", "narrow"]:
            padded = np.full((5, 9), np.nan)
            padded[tuple(map(slice, f[path].shape))] = f[path][...]
            expect("unlimited dimensions", "unlimited.nc", path, padded, [np.arange(5) * 6, np.arange(9)])


def groups_and_scales():
    with dataset("groups.nc") as d:
        for number in range(300):
            put(d, f"v{number}", cells(), attributes={f"a{it}": it for it in range(number // 10)})
        d["v299"].setncatts(dict(history="step " * 20000, scale_factor=2.0))
        inner = d.createGroup("sea/floor")
        inner.createDimension("x", SHAPE[1]), inner.createDimension("k", 3)
        put(inner, "x", -np.arange(37.0), "x")
        put(inner, "z", cells())
        put(inner, "k", cells())
        put(d["sea"], "z", cells(), attributes=dict(coordinates="floor"))
        d["sea"].createGroup("y")
        d.createDimension("wide", 4)
        put(d, "wide", cells((4, 37)), ("wide", "x"))
    as_netcdf4_reads("groups and scales", "groups.nc", "v0", "v150", "v299", "wide", "sea/z", "/sea/floor/z", "sea/floor/k")
    # With NC_NODIMSCALE_ATTACH, libnetcdf names a variable's dimensions only by their numbers.
    with dataset("unattached.nc") as d:
        put(d, "z", cells((37, 23)), ("x", "y"))
    with h5py.File("unattached.nc", "r+") as f:
        f["z"].dims[0].detach_scale(f["x"]), f["z"].dims[1].detach_scale(f["y"])
    as_netcdf4_reads("groups and scales", "unattached.nc")
    for libver, order in itertools.product(LIBVERS, [False, True]):
        file = f"scales-{libver}-{order}.h5"
        with h5py.File(file, "w", libver=libver, track_order=order, userblock_size=512) as f:
            for number in range(300):
                f[f"other{number}"] = [number]
                f.attrs[f"a{number}"] = number
            f["north"], f["east"] = np.arange(9.0) * 2, np.arange(9.0) * -3
            f["north"].make_scale("N"), f["east"].make_scale()
            for name in ["z", "g/h/z"]:
                z = f.create_dataset(name, data=cells((9, 9)), track_order=order)
                z.dims[0].attach_scale(f["north"]), z.dims[1].attach_scale(f["east"])
                z.attrs.update({f"a{it}": it for it in range(40)}, scale_factor=np.array(3, ">f8"))
            f["loose"] = cells((9, 4))
        as_netcdf4_reads("groups and scales", file, "z", "g/h/z", "loose")


def text():
    """Latin-1 wherever a file has text."""
    for format in FORMATS:
        file = f"latin1-{format}.nc"
        with dataset(file, format) as d:
            put(d, "z", cells(), attributes=dict(units=b"\xb0C", scale_factor=2.0, empty="", coordinates=b"H\xf6he"))
            put(d, "Höhe", cells())
            d.title, d["x"].units, d["y"].long_name = b"0.5\xb0", b"\xb5m", b"\xff\xfe"
        as_netcdf4_reads("text", file)
    values, x = cells(), np.arange(37.0) * 2
    axes = [np.arange(23), x]
    with scipy.io.netcdf_file("latin1-names.nc", "w") as d:
        d.createDimension("höhe", 23), d.createDimension("x", 37)
        d.createVariable("x", "d", ("x",))[:] = x
        d.createVariable("größe", "f", ("x",))[:] = x
        z = d.createVariable("z", "f", ("höhe", "x"))
        z[:], z.größe, d.größe = values, 1, 2
    expect("text", "latin1-names.nc", "z", values, axes)
    for libver, others in itertools.product(LIBVERS, [0, 20]):
        file = f"latin1-{libver}-{others}.h5"
        with h5py.File(file, "w", libver=libver) as f:
            f.create_dataset("x", data=x, maxshape=(None,)).make_scale(b"\xb5")
            z = f.create_dataset("z", data=values, maxshape=(23, None))
            z.dims[1].attach_scale(f["x"])
            f[b"gr\xf6\xdfe"], f[b"\xe4/b"], f["soft"] = [1], [2], h5py.SoftLink("/nowhere")
            f["record"] = np.array([(1, "b")], [("a", "f4"), ("b", h5py.string_dtype())])
            for number in range(others):
                f[f"other{number}"] = z.attrs[f"a{number}"] = number
            for owner in [f, z, f["x"]]:
                owner.attrs[b"gr\xf6\xdfe"] = 1
                owner.attrs["units"] = np.bytes_(b"\xb0C")
                owner.attrs.create("ascii", b"\xb0C", dtype=h5py.string_dtype("ascii"))
                owner.attrs.create("utf8", [b"\xb0C", b""], dtype=h5py.string_dtype("utf-8"))
                owner.attrs.update(none=h5py.Empty("f4"), complex=1j, reference=z.ref, long=np.longdouble(1))
        expect("text", file, "z", values, axes)


def from_xarray():
    values = np.where(cells((3, *SHAPE)) % 11 < 1, np.nan, cells((3, *SHAPE), "f8"))
    data = xarray.Dataset(
        {name: (("time", "lat", "lon"), values) for name in ["plain", "packed"]},
        dict(time=np.arange("2020-01-01", "2020-01-04", dtype="M8[D]"), lat=np.linspace(60, -50, 23),
             lon=np.arange(37) * 9.0, label=("time", ["a", "b", "c"])))
    for engine, unlimited in itertools.product(["netcdf4", "h5netcdf", "scipy"], [[], ["time"]]):
        file = f"xarray-{engine}-{len(unlimited)}.nc"
        packed = dict(dtype="i2", scale_factor=0.125, add_offset=100.0, _FillValue=-999)
        deflated = {} if engine == "scipy" else dict(zlib=True, chunksizes=(2, 10, 10))
        data.to_netcdf(file, engine=engine, unlimited_dims=unlimited, encoding=dict(packed=packed | deflated))
        as_netcdf4_reads("xarray", file, "plain", "packed")
    # SciPy writes a scalar over the start of the second record, and netCDF4 refuses the file.
    data.assign(height=2.0).to_netcdf("overlapping.nc", engine="scipy", unlimited_dims=["time"])


def records():
    """A scalar getter gives the first member."""
    for libver in LIBVERS:
        file = f"records-{libver}.h5"
        with h5py.File(file, "w", libver=libver) as f:
            for order, compression in itertools.product("<>", [None, "gzip", "lzf"]):
                values = np.zeros(SHAPE, [("a", order + "f4"), ("b", "u1"), ("c", ">i2", (3,))])
                values["a"], values["c"] = cells(), 5
                name = f"{order} {compression}"
                f.create_dataset(name, data=values, compression=compression,
                                 **(dict(chunks=(4, 5), maxshape=(99, 99)) if compression else {}))
                expect("records", file, name, values["a"])


def doubtful_coordinates():
    with h5py.File("doubtful.h5", "w") as f:
        f["lat"], f["lon"], f["few"] = np.arange(3.0), [10.0, 20, 30, 40], np.arange(2.0)
        f["few"].make_scale()
        for name, shape in dict(oblong=(3, 4), square=(4, 4), miscounted=(5,)).items():
            f[name] = np.arange(np.prod(shape)).reshape(shape)
            f[name].attrs["coordinates"] = "lat lon"
        f["miscounted"].dims[0].attach_scale(f["few"])
        f["linked"] = h5py.ExternalLink("groups.nc", "v0")


os.makedirs(sys.argv[1], exist_ok=True)
os.chdir(sys.argv[1])
warnings.simplefilter("ignore")
for write in [chunk_indexes, layouts, filters, conventions, unlimited_dimensions, groups_and_scales,
              text, from_xarray, records, doubtful_coordinates]:
    write()
with open("cases", "w", encoding="utf-8") as out:
    out.writelines(cases)
