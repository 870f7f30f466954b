"""Holds a claim as release 0.2 does. Usage: old_claim.py FOLDER ID"""
import fcntl
import os
import signal
import struct
import sys

F_OFD_SETLK = 37

fnv = 0xCBF29CE484222325
for byte in sys.argv[2].encode():
    fnv = (fnv ^ byte) * 0x100000001B3 % 2**64
lock = struct.pack("hhqqi4x", fcntl.F_RDLCK, 0, fnv % 2**39 << 23, os.getpid(), 0)
fcntl.fcntl(os.open(sys.argv[1], os.O_RDONLY), F_OFD_SETLK, lock)
print("claimed", flush=True)
signal.pause()
