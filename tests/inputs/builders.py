"""Small files in each form that the readers take."""

import base64
import csv
import gzip
import io
import json
import tarfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from auditor.config import Limits
from auditor.inputs import InputOptions, open_input
from auditor.inputs.images import load_image
from auditor.records import ImageSource

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def png(colour=RED):
    encoded = io.BytesIO()
    Image.new("RGB", (8, 6), colour).save(encoded, "PNG")
    return encoded.getvalue()


def b64(colour=RED):
    return base64.b64encode(png(colour)).decode()


def write(path, content):
    """Bytes and text as they are, anything else as JSON. A name that ends in .gz is gzipped."""
    text = content if isinstance(content, bytes | str) else json.dumps(content)
    data = text if isinstance(text, bytes) else text.encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def put_images(folder, *names):
    for name in names:
        write(folder / name, png())


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def grid(rows):
    return [list(rows[0]), *([row[name] for name in rows[0]] for row in rows)]


def delimited(cells, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(cells)
    return text.getvalue()


def xlsx(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for row in cells:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if isinstance(cell.value, str)):
            cell.data_type = "s"
    book.save(saved)
    return saved.getvalue()


def parquet(rows, **options):
    saved = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), saved, **options)
    return saved.getvalue()


def tar(members):
    saved = io.BytesIO()
    with tarfile.open(fileobj=saved, mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return saved.getvalue()


def opened(source, limits=None, **options):
    return open_input(source, InputOptions.checked(**options), Limits(**(limits or {})))


def read(source, limits=None, **options):
    return list(opened(source, limits, **options).samples())


def triples(source, **options):
    """Each sample's id, image and caption, from a source in which no row fails."""
    samples = read(source, **options)
    assert [sample.error for sample in samples] == [None] * len(samples)
    return [(sample.id, sample.image.name, sample.caption) for sample in samples]


def stored_colour(sample):
    """The image's colour, loaded as the viewer would: from what a run stores."""
    image = sample.image
    return load_image(ImageSource(image.name, image.path, image.member)).getpixel((0, 0))
