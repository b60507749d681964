using System;
using System.Linq;
using System.Security.Cryptography;
using System.Text;

namespace Tiltyard
{
    /// <summary>Canonical JSON (RFC 8785) and the hash of a view.</summary>
    public static class Canonical
    {
        internal const string EscapedCharacters = "\"\\\b\f\n\r\t";
        internal const string EscapeLetters = "\"\\bfnrt";

        /// <summary>The first 16 hex digits of SHA-256 over the view's canonical form.</summary>
        public static string Hash(JsonValue view)
        {
            using (var sha256 = SHA256.Create())
            {
                var digest = sha256.ComputeHash(Encoding.UTF8.GetBytes(Text(view)));
                return string.Concat(digest.Take(8).Select(octet => octet.ToString("x2")));
            }
        }

        internal static string Text(JsonValue value) => Write(value, new StringBuilder()).ToString();

        static StringBuilder Write(JsonValue value, StringBuilder output)
        {
            var separator = "";
            if (value.IsObject)
            {
                output.Append('{');
                foreach (var key in value.Fields.Keys.OrderBy(name => name, StringComparer.Ordinal))
                {
                    Write(value[key], Quote(key, output.Append(separator)).Append(':'));
                    separator = ",";
                }
                return output.Append('}');
            }
            if (value.IsList)
            {
                output.Append('[');
                foreach (var item in value.Items)
                {
                    Write(item, output.Append(separator));
                    separator = ",";
                }
                return output.Append(']');
            }
            if (value.Content is string) return Quote(value.Text, output);
            if (value.Content is double) return output.Append(DoubleConversion.Text(value.Number));
            return output.Append(!value.Exists ? "null" : value.IsTrue ? "true" : "false");
        }

        static StringBuilder Quote(string text, StringBuilder output)
        {
            output.Append('"');
            foreach (var character in text)
            {
                var escapeIndex = EscapedCharacters.IndexOf(character);
                if (escapeIndex >= 0) output.Append('\\').Append(EscapeLetters[escapeIndex]);
                else if (character < ' ') output.Append("\\u").Append(((int)character).ToString("x4"));
                else output.Append(character);
            }
            return output.Append('"');
        }
    }
}
