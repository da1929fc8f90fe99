import type { ComponentType } from 'preact';
import type { ViewerProps } from '../viewer.js';

/** The tabs beside the details. */
export const PANELS: { id: string; title: string; Component: ComponentType<ViewerProps> }[] = [];

export const SearchBox: ComponentType<ViewerProps> = () => null;

/** Buttons in the details of the selected item. */
export const ItemActions: ComponentType<ViewerProps> = () => null;
