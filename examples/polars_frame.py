"""A wrapper's records in a Polars frame, with exact decimals and each column typed as the wrapper declares it.

python examples/polars_frame.py shop.elog http://127.0.0.1:8642/
"""

import sys

import pagelog

wrapper_file, source = sys.argv[1:]
print(pagelog.frame(wrapper_file, source))
