"""What is refused as too large. docs/sources.md states the same figures."""

DOCUMENT_CHARACTERS = 20_000_000
LINE_CHARACTERS = 130_000_000  # a largest document, with every character escaped
WHOLE_FILE_CHARACTERS = 1_000_000_000  # for JSON, which is read in one piece
JSON_DEPTH = 100
HTML_DEPTH = 2048  # the parser's own
DOCUMENT_BYTES = 256 * 2**20  # for the formats that are read in one piece
BATCH_CHARACTERS = 100_000_000
PAGES = 10_000
ID_CHARACTERS = 500
UNPACK_RATIO = 200
UNPACK_FREELY = 256 * 2**20  # bytes, at any ratio
FEED_BYTES = 64 * 2**20
DOWNLOAD_BYTES = 64 * 2**30
FEED_PAGES = 100
HTTP_SECONDS = 30  # of silence; twice that is the deadline before any byte has come
QUERY_SECONDS = 1800  # the same deadline, for a query
SLOWEST_BYTES_A_SECOND = 10_000
LONGEST_DELIVERY_SECONDS = 6 * 3600
LONGEST_RETRY_AFTER_SECONDS = 7 * 86_400
