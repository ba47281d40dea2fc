"""Makes the samples beside this file, and the two tables of what they and the shared pictures hold.

Usage: make_samples.py SHARED_FOLDER. Needs Pillow, NumPy, tifffile, pillow-heif, ImageMagick, exiftool, tiffcp
and avifenc.
"""

import io
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pillow_heif
import tifffile
from PIL import Image, ImageCms, ImageOps

HERE = Path(__file__).parent
DATE = "1987:06:05 04:03:02"
TABLE = []

# 21x18 leaves tiles of 16 partly filled, and rows of bits unaligned.
Y, X = np.mgrid[:18, :21]
RGBA16 = np.dstack([X * 3001 + 7, Y * 3701 + 300, (X + Y) * 1601, 65535 - X * 2903]).astype(np.uint16)
RGBA = (RGBA16 >> 8).astype(np.uint8)
RGB, GRAY = RGBA[..., :3], RGBA[..., 2]


def row(name, pixels):
    """A name, a shape, and the FNV-1a hash of the samples as little-endian bytes."""
    pixels = np.atleast_3d(pixels)
    value = 0x811C9DC5
    for byte in pixels.tobytes():
        value = (value ^ byte) * 0x01000193 & 0xFFFFFFFF
    height, width, channels = pixels.shape
    return f"{name} {width} {height} {channels} {8 * pixels.itemsize} {value:08x}\n"


def pillow_reading(path):
    with Image.open(path) as stored:
        picture = ImageOps.exif_transpose(stored)
    if picture.mode == "I;16":
        pixels = np.asarray(picture)
        if "transparency" in picture.info:
            pixels = np.dstack([pixels, np.where(pixels == picture.info["transparency"], 0, 65535)])
        return (pixels >> 8).astype(np.uint8)
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    return np.asarray(picture.convert(mode + "A" * picture.has_transparency_data))


def expect(name, pixels=None):
    TABLE.append(row(name, pillow_reading(HERE / name) if pixels is None else pixels))


def run(command):
    subprocess.run(command.split(), cwd=HERE, check=True)


def pillow(name, pixels, mode=None, **options):
    picture = Image.fromarray(pixels)
    (picture.convert(mode) if mode else picture).save(HERE / name, **options)
    expect(name)


def tiff(name, stored, expected=None, **options):
    tifffile.imwrite(HERE / name, stored, metadata=None, software=False, compression="zlib", **options)
    if expected is not None:
        expect(name, expected)


def magick(name, source, options, expected=None, kind=""):
    run(f"convert {source} {options} {kind}{name}")
    expect(name, expected)


def make_tagged():
    """Stored on their side, at 300x600 to the inch, with a profile and a date."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    (HERE / "rgb.icc").write_bytes(profile)
    for name in ("tagged.jpg", "tagged.png", "tagged.webp", "tagged.tif"):
        options = {"compression": "tiff_lzw"} if name.endswith("tif") else {"lossless": True}
        Image.fromarray(RGB).save(HERE / name, icc_profile=profile, dpi=(300, 600), **options)
        tags = ["-Orientation#=6", f"-EXIF:DateTimeOriginal={DATE}", "-EXIF:ModifyDate=2020:01:01 00:00:00"]
        if name.endswith("webp"):
            tags += ["-EXIF:XResolution=300", "-EXIF:YResolution=600", "-EXIF:ResolutionUnit#=2"]
        subprocess.run(["exiftool", "-q", "-overwrite_original", *tags, HERE / name], check=True)
        expect(name, None if name.endswith("jpg") else np.rot90(RGB, -1))
    for orientation in range(2, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        pillow(f"orientation{orientation}.png", RGB[:3, :5], exif=exif)


def make_jpegs_and_webps():
    pillow("baseline.jpg", RGB, optimize=True)
    pillow("progressive.jpg", RGB, progressive=True)
    pillow("cmyk.jpg", RGB, "CMYK", optimize=True, icc_profile=b"\0" * 16 + b"CMYK" + b"\0" * 16 + b"acsp" + b"\0" * 92)
    for name, options in {"restarts": {"restart_marker_blocks": 1}, "progressive": {"progressive": True}}.items():
        Image.fromarray(np.tile(RGB, (7, 1, 1))).save(HERE / f"tall_{name}.jpg", optimize=True, **options)
    magick("ycck.jpg", "rgb.tif", "-colorspace CMYK")
    pillow("lossy.webp", RGB)
    pillow("alpha.webp", RGBA)
    pillow("palette.png", RGB, "P", transparency=0, optimize=True)
    magick("interlaced16.png", "rgba16.tif", "-interlace PNG -strip", RGBA16)


def make_tiffs():
    alpha = {"extrasamples": ["unassalpha"]}
    tiff("rgb.tif", RGB, RGB, rowsperstrip=5, predictor=True)
    tiff("rgba16.tif", RGBA16, RGBA16, byteorder=">", predictor=True, **alpha)
    tiff("tiles.tif", RGB, RGB, tile=(16, 16), bigtiff=True, predictor=True)
    planes = {"planarconfig": "separate", "photometric": "rgb", "predictor": True}
    tiff("planar.tif", np.moveaxis(RGBA, 2, 0), RGBA, rowsperstrip=7, **planes, **alpha)
    tiff("planar_tiles16.tif", np.moveaxis(RGBA16[..., :3], 2, 0), RGBA16[..., :3], tile=(16, 16), **planes)
    tiff("gray_alpha.tif", RGBA[..., 2:], RGBA[..., 2:], photometric="minisblack", **alpha)
    tiff("min_is_white16.tif", 65535 - RGBA16[..., 2], RGBA16[..., 2], photometric="miniswhite")
    tiff("infrared.tif", RGBA, RGB, photometric="rgb", extrasamples=["unspecified"], predictor=True)
    # The tag that describes extra samples becomes another.
    undeclared = (HERE / "infrared.tif").read_bytes().replace(struct.pack("<HH", 338, 3), struct.pack("<HH", 337, 3))
    (HERE / "undeclared_alpha.tif").write_bytes(undeclared)
    expect("undeclared_alpha.tif", RGBA)
    # A third of a multiple of three is exact.
    straight = np.dstack([RGB // 3 * 3, np.full_like(GRAY, 85)])
    tiff("premultiplied.tif", np.dstack([RGB // 3, straight[..., 3]]), straight, extrasamples=["assocalpha"])
    tiff("cmyk.tif", RGBA, photometric="separated", predictor=True)
    expect("cmyk.tif")
    tiff("pages.tif", np.stack([GRAY, 255 - GRAY]), GRAY, photometric="minisblack")
    pillow("fax.tif", GRAY, "1", compression="group4")
    pillow("packbits.tif", GRAY, compression="packbits")
    magick("palette.tif", "rgb.tif", "-colors 11 -type Palette -depth 4 -compress none")
    magick("gray4.tif", "packbits.tif", "-depth 4 -compress none")
    run("tiffcp -c jpeg -r 16 rgb.tif jpeg.tif")
    expect("jpeg.tif")
    pillow("ycbcr.tif", RGB, "YCbCr", compression="tiff_lzw")


def make_bmps():
    pillow("rgb.bmp", RGB, dpi=(300, 600))
    pillow("bilevel.bmp", GRAY, "1")
    magick("alpha.bmp", "planar.tif", "", RGBA)
    magick("runs8.bmp", "rgb.tif", "-colors 20 -compress RLE", kind="BMP3:")
    magick("os2.bmp", "rgb.tif", "-colors 11", kind="BMP2:")
    Image.fromarray(RGB // 128 * 255).save(HERE / "rgb565.bmp")
    magick("rgb565.bmp", "rgb565.bmp", "-type TrueColor -define bmp:subtype=RGB565", RGB // 128 * 255)
    # Neither program writes these two.
    bottom_up = (HERE / "rgb.bmp").read_bytes()
    (HERE / "top_down.bmp").write_bytes(bottom_up[:22] + struct.pack("<i", -18) + bottom_up[26:])
    expect("top_down.bmp")
    runs = bytes([6, 0x12, 0, 0, 0, 4, 0x21, 0x02, 2, 0x11, 0, 1])
    header = struct.pack("<2sI4xIIiiHHII8xI4x", b"BM", 66 + len(runs), 66, 40, 6, 2, 1, 4, 2, len(runs), 3)
    (HERE / "runs4.bmp").write_bytes(header + bytes([9, 8, 7, 0, 0, 0, 255, 0, 0, 200, 0, 0]) + runs)
    expect("runs4.bmp")


def make_gifs():
    pillow("plain.gif", RGB, interlace=False)
    pillow("interlaced.gif", RGB, "P", transparency=0, interlace=True)
    frames = [Image.fromarray(RGB // 64 * 64), Image.fromarray(255 - RGB // 64 * 64)]
    frames[0].save(HERE / "animated.gif", save_all=True, append_images=frames[1:])
    expect("animated.gif")


def make_heifs():
    """Each is within a few levels of the PNG that it is made from, once that is turned."""
    Image.fromarray(RGBA).save(HERE / "rgba.png")
    Image.fromarray(GRAY).save(HERE / "gray.png")
    Image.fromarray(np.tile(RGB[:16, :16], (4, 8, 1))).save(HERE / "wide.png")
    for name, options in {
        "alpha10": "-d 10 --irot 1 --imir 0 rgba.png",
        "premultiplied12": "-d 12 --premultiply rgba.png",
        "gray": "-y 400 -r limited gray.png",
        "grid": "--grid 2x1 wide.png",
        "p3": "--cicp 12/13/6 rgba.png",
        "pq": "-d 10 --cicp 9/16/9 gray.png",
        "animated": "gray.png gray.png",
    }.items():
        run(f"avifenc --min 0 --max 0 {options} {name}.avif")
    pillow_heif.register_heif_opener()
    exif = Image.Exif()
    exif[0x0112] = 6
    profile = (HERE / "rgb.icc").read_bytes()
    Image.fromarray(RGBA).save(HERE / "tagged.heic", quality=95, chroma=444, exif=exif.tobytes(), icc_profile=profile)
    tags = [f"-EXIF:DateTimeOriginal={DATE}", "-XResolution=300", "-YResolution=600", "-ResolutionUnit#=2"]
    subprocess.run(["exiftool", "-q", "-overwrite_original", *tags, HERE / "tagged.heic"], check=True)


def ink_profile():
    """A printer's profile with one table, of the Lab colours of the sixteen mixtures of full inks."""
    inks = np.array(list(np.ndindex(2, 2, 2, 2)))
    lab = [100, 0, 0] + inks @ [[-20, -25, -35], [-25, 30, -5], [-5, -5, 40], [-50, 0, 0]]
    corners = ((lab + [0, 128, 128]) * [652.8, 256, 256]).astype(">u2").tobytes()
    ramp, matrix = b"\0\0\xff\xff", (np.eye(3) * 65536).astype(">u4").tobytes()
    table = b"mft2" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + matrix + b"\0\2\0\2" + 4 * ramp + corners + 3 * ramp
    header = struct.pack(
        ">I4xI12s12x4s28x3I48x", 144 + len(table), 0x02400000, b"prtrCMYKLab ", b"acsp", 63190, 65536, 54061
    )
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


def make_colour_spaces():
    """Each has Little CMS's conversion beside it, through Pillow."""
    srgb = ImageCms.createProfile("sRGB")
    for name in ("inks.jpg", "inks.tif"):
        Image.frombytes("CMYK", (21, 18), RGBA.tobytes()).save(HERE / name, icc_profile=ink_profile())
        profile = ImageCms.ImageCmsProfile(io.BytesIO(ink_profile()))
        rgb = ImageCms.profileToProfile(Image.open(HERE / name), profile, srgb, outputMode="RGB")
        rgb.save(HERE / f"{name}.png", icc_profile=None)
    Image.fromarray(RGB).convert("LAB").save(HERE / "lab.tif", icc_profile=None)
    exact = ImageCms.buildTransform(ImageCms.createProfile("LAB"), srgb, "LAB", "RGB", flags=ImageCms.Flags.NOOPTIMIZE)
    rgb = ImageCms.applyTransform(Image.open(HERE / "lab.tif"), exact)
    Image.fromarray(np.dstack([rgb, RGBA[..., 3]])).save(HERE / "lab.png")
    lab = tifffile.imread(HERE / "lab.tif").view(np.uint8).astype(np.uint16)
    options = {"extrasamples": ["unassalpha"], "planarconfig": "contig"}
    tiff("lab16.tif", np.dstack([lab * np.uint16([257, 256, 256]), RGBA16[..., 3]]), photometric="cielab", **options)
    tiff(
        "icc_lab.tif", np.dstack([lab ^ [0, 128, 128], RGBA[..., 3]]).astype(np.uint8), photometric="icclab", **options
    )


def make_scans():
    """Stored on their side, taken in 1952 by their XMP and changed in 2021, with GPS, a caption and a named face."""
    area = "Area={X=0.25,Y=0.125,W=0.1,H=0.2}"
    tags = ["-EXIF:Orientation#=6", "-XMP-tiff:Orientation#=6", "-ExifImageWidth=21", "-XMP-exif:ExifImageWidth=21"]
    tags += ["-EXIF:ModifyDate=2021:03:04 05:06:07", "-XMP:ModifyDate=2021:03:04 05:06:07", "-XMP:DateCreated=1952:06"]
    tags += ["-Make=Boxcamera", "-GPSLatitude=51.5", "-GPSMapDatum=Somewhere", "-IPTC:Caption-Abstract=Wedding"]
    tags += [f"-RegionInfo={{AppliedToDimensions={{W=21,H=18}},RegionList=[{{{area},Name=Bride}}]}}"]
    for name in ("scan.jpg", "scan.png", "scan.tif", "scan.webp", "scan.avif"):
        Image.fromarray(RGB).save(HERE / name)
        more = [f"-ThumbnailImage<={HERE / 'baseline.jpg'}"] if name == "scan.jpg" else []
        subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *tags, *more, HERE / name], check=True)


def make_refused():
    frames = [Image.fromarray(RGB), Image.fromarray(255 - RGB)]
    frames[0].save(HERE / "animated.webp", save_all=True, append_images=frames[1:])
    frames[0].save(HERE / "animated.png", save_all=True, append_images=frames[1:])
    expect("animated.png", RGB)
    tiff("float.tif", GRAY[:2, :2].astype(np.float32))


def shared_table(folder):
    for path in sorted(folder.glob("*/*")):
        if path.name == "12bit.jpg":
            continue
        pixels = pillow_reading(path)
        # Pillow makes RGBA of 16-bit gray and alpha.
        if path.name.endswith("4a16.png"):
            pixels = pixels[..., 2:]
        # Pillow stretches the 4-bit samples to 8 bits but not the transparent value, so nothing matches it.
        if path.name == "tbbn0g04.png":
            pixels = np.dstack([pixels[..., 0], np.where(pixels[..., 0] == 15 * 17, 0, 255)]).astype(np.uint8)
        yield row(path.relative_to(folder), pixels)


if __name__ == "__main__":
    for make in (make_tiffs, make_tagged, make_jpegs_and_webps, make_bmps, make_gifs, make_refused):
        make()
    for make in (make_heifs, make_colour_spaces, make_scans):
        make()
    (HERE / "samples.txt").write_text("".join(sorted(TABLE)))
    (HERE / "shared.txt").write_text("".join(shared_table(Path(sys.argv[1]) / "real/formats")))
