/* What JavaScript sees of the module. The build writes web/lib/bindings/generated.ts with the signature of
 * every export, and with the offsets of every `struct td_*` and the value of every enumerator `TD_*` that a
 * file in this folder declares or includes. */
#ifndef TD_WASM_EXPORT_H
#define TD_WASM_EXPORT_H

/* In a definition, in place of the function's name. */
#define TD_EXPORT(name) __attribute__((export_name(#name), used)) name

/* At file scope, for a function of the library that JavaScript calls as it is. */
#define TD_EXPORT_AS_IS(name) typedef __typeof__(name) td_export_##name

#endif
