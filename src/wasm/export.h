/* Makes a function callable from JavaScript under its own name. */
#ifndef TD_WASM_EXPORT_H
#define TD_WASM_EXPORT_H

#define TD_EXPORT(name) __attribute__((export_name(#name), used)) name

#endif
