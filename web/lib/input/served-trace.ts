/** What `tracedrop view` serves at the address in the element's `listing` attribute. */
export interface ServedTrace {
  files: { path: string; url: string; size: number }[];
  /** In base64. */
  spans?: string | undefined;
}
