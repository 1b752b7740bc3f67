export interface Preferences {
  style: 'default' | 'direct' | 'personal' | 'detailed';
  addressForm: 'informal' | 'formal';
  responseLength: 'short' | 'normal' | 'long';
  /** At most 1,000 characters. Markup is stripped, and it can only ask for a style. */
  customInstructions: string;
}
