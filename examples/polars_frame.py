"""A wrapper's records in a Polars frame, with exact decimals and each column typed as the wrapper declares it.

python examples/polars_frame.py shop.elog http://127.0.0.1:8642/
"""

import io
import sys

import polars

import pagelog
from pagelog.export import write


def frame_of(wrapper, source):
    """By way of Parquet, which needs the extra `parquet`. `pandas.read_parquet` takes the same buffer."""
    buffer = io.BytesIO()
    write(pagelog.crawl(wrapper, source), wrapper.schema, "parquet", buffer)
    buffer.seek(0)
    return polars.read_parquet(buffer)


if __name__ == "__main__":
    wrapper_file, source = sys.argv[1:]
    print(frame_of(pagelog.load(wrapper_file), source))
