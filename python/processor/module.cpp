// The module halfturn._processor, whose import fails on a processor that lacks what the build targets.
// It is separate from halfturn._core, because loading that already runs code built for the target.
#include <Python.h>

#include "startup/processor_support.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): Python prescribes the name.
PyMODINIT_FUNC PyInit__processor();

HALFTURN_BASELINE_TARGET PyObject* PyInit__processor() {
  if (const char* instructions = halfturn::find_missing_instructions()) {
    return PyErr_Format(PyExc_ImportError,
                        "This build of halfturn uses %s instructions, which this processor lacks. Install it "
                        "from source on this machine, or build it for older ones with pip's option "
                        "-Ccmake.define.HALFTURN_ARCH=x86-64-v2.",
                        instructions);
  }
  static PyModuleDef definition = {.m_base = PyModuleDef_HEAD_INIT, .m_name = "halfturn._processor"};
  return PyModuleDef_Init(&definition);
}
