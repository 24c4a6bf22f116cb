"""The keys of other systems, to the bit: S2, geohash, map tiles, GeoPandas and FlatGeobuf.

>>> Codec("geohash", level=5).encode([-5.6, 42.6])
'ezs42'
>>> Codec("geohash").decode("e")
(-22.5, 22.5)
"""

from ._geo import Codec, distance, tile_from_id, tile_id

__all__ = ["Codec", "distance", "tile_from_id", "tile_id"]
