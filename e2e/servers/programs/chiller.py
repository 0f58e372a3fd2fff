"""A pymodbus server for unit 7. Arguments: host, port, and the supply temperature in tenths of a degree.

It notes each request in the file `asked`, before it answers.
"""

import json
import sys

from pymodbus.client import ModbusTcpClient
from pymodbus.pdu import ModbusPDU
from pymodbus.server import StartTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice


def note(is_answer: bool, message: ModbusPDU) -> ModbusPDU:
    if not is_answer:
        with open("asked", "a") as asked:
            print(json.dumps([message.function_code, message.address, message.count]), file=asked)
    return message


def main(host: str, port: str, supply: str) -> None:
    swapped = ModbusTcpClient.convert_to_registers(0.1, ModbusTcpClient.DATATYPE.FLOAT32, word_order="little")
    coils = [SimData(0, values=[False, True] * 8, datatype=DataType.BITS)]
    discrete = [SimData(0, values=[True, False] * 8, datatype=DataType.BITS)]
    holding = [
        SimData(0, values=-(2**53) - 1, datatype=DataType.INT64),
        SimData(4, values=2**32 - 1, datatype=DataType.UINT32),
        SimData(6, values=1e100, datatype=DataType.FLOAT64),
        SimData(10, values=0b1000, datatype=DataType.UINT16),
        SimData(100, values=[index / 2 for index in range(70)], datatype=DataType.FLOAT32),
    ]
    inputs = [SimData(0, values=int(supply), datatype=DataType.INT16), SimData(1, 1, swapped, DataType.REGISTERS)]
    StartTcpServer(SimDevice(7, (coils, discrete, holding, inputs)), address=(host, int(port)), trace_pdu=note)


if __name__ == "__main__":
    main(*sys.argv[1:])
